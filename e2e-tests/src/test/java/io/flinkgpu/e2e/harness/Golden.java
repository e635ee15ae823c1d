package io.flinkgpu.e2e.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Text that the code generates and git keeps. {@code -Dflinkgpu.test.update} rewrites it. Paths are
 * relative to this module.
 */
public final class Golden {
    private static final boolean UPDATE = System.getProperty("flinkgpu.test.update") != null;

    private Golden() {}

    /** Checks a file that is generated as a whole. */
    public static void check(Path file, String generated) throws IOException {
        if (UPDATE) {
            Files.createDirectories(file.getParent());
            Files.writeString(file, generated);
        }
        assertThat(generated)
                .as("%s, which -Dflinkgpu.test.update rewrites", file)
                .isEqualTo(Files.readString(file));
    }

    /**
     * Checks what a page has between {@code <!-- generated: NAME -->} and {@code <!-- end -->}. The
     * rest of the page is free to edit.
     */
    public static void checkRegion(Path page, String name, String generated) throws IOException {
        String text = Files.readString(page);
        String marker = "<!-- generated: " + name + " -->";
        Matcher region =
                Pattern.compile(Pattern.quote(marker) + "\\n?(.*?)\\n?<!-- end -->", Pattern.DOTALL)
                        .matcher(text);
        assertThat(region.find()).as("%s has %s and <!-- end -->", page, marker).isTrue();
        if (UPDATE) {
            Files.writeString(
                    page,
                    text.substring(0, region.start(1)) + generated + text.substring(region.end(1)));
        } else {
            assertThat(generated)
                    .as("'%s' in %s, which -Dflinkgpu.test.update rewrites", name, page)
                    .isEqualTo(region.group(1));
        }
    }
}
