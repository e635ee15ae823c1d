import static java.nio.charset.StandardCharsets.UTF_8;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilderFactory;
import org.w3c.dom.Element;
import org.w3c.dom.NodeList;

/**
 * Keeps a record of the last run of the GPU tests, since CI has no GPU and never runs the cuDF
 * code. It needs only a JDK, and runs in the root of the checkout that was tested.
 *
 * <p>{@code write} makes the record from the JUnit XML reports, Surefire's or the console
 * launcher's, under the given folders, and exits with 1 if a test failed or a class did not run.
 * {@code changes} lists the cuDF source files that differ from those in the record. Files are
 * compared by content, so neither a rebase nor a shallow clone matters.
 */
final class GpuRecord {
    private static final String USAGE =
            """
            Usage: java tools/GpuRecord.java write [--commit=ID] [--card=NAME] [--driver=VERSION] FOLDER...
                   java tools/GpuRecord.java changes""";

    private static final Path RECORD = Path.of("tools/gpu-record.txt");
    private static final Pattern OPTION = Pattern.compile("--(commit|card|driver)=(.+)");
    private static final Pattern FILE_LINE = Pattern.compile("([0-9a-f]{12}) (.+)");
    private static final Pattern GPU_TAG = Pattern.compile("@Tag\\(\"gpu\"\\)|@OnEachEngine");

    private GpuRecord() {}

    public static void main(String[] arguments) throws Exception {
        List<String> words = List.of(arguments);
        try {
            require(Files.isDirectory(RECORD.getParent()), "Run this in the root of the checkout.");
            if (words.equals(List.of("changes"))) {
                printChanges();
            } else {
                require(words.size() > 1 && words.get(0).equals("write"), USAGE);
                System.exit(write(words.subList(1, words.size())) ? 0 : 1);
            }
        } catch (IllegalArgumentException mistake) {
            System.err.println(mistake.getMessage());
            System.exit(2);
        }
    }

    /** Returns whether every GPU test ran and none failed. */
    private static boolean write(List<String> arguments) throws Exception {
        Map<String, String> options = new HashMap<>();
        Results results = new Results();
        for (String argument : arguments) {
            Matcher option = OPTION.matcher(argument);
            if (option.matches()) {
                options.put(option.group(1), option.group(2));
            } else {
                require(
                        Files.isDirectory(Path.of(argument)),
                        argument + " is not a folder.\n" + USAGE);
                for (Path report : files(Path.of(argument), "(.*/)?TEST-[^/]*\\.xml")) {
                    results.add(report);
                }
            }
        }
        require(
                results.passed + results.failed > 0,
                "The folders have no report of a test that ran.");

        List<String> lines = new ArrayList<>();
        lines.add(
                "commit: "
                        + optionOrOutput(
                                options, "commit", "git describe --always --dirty --exclude=*"));
        lines.add(
                "card: "
                        + optionOrOutput(
                                options,
                                "card",
                                "nvidia-smi --query-gpu=name --format=csv,noheader"));
        lines.add(
                "driver: "
                        + optionOrOutput(
                                options,
                                "driver",
                                "nvidia-smi --query-gpu=driver_version --format=csv,noheader"));
        lines.add("date: " + LocalDate.now(ZoneOffset.UTC));
        lines.add(
                "tests: %d passed, %d failed, %d skipped"
                        .formatted(results.passed, results.failed, results.skipped));
        results.failures.forEach(name -> lines.add("failed: " + name));
        results.missingClasses.forEach(name -> lines.add("not run: " + name));
        lines.forEach(System.out::println);

        lines.add("");
        lines.add("The cuDF source files that were tested, each with the id of its git blob:");
        cudfSources().forEach((file, id) -> lines.add(id + " " + file));
        Files.write(RECORD, lines);
        System.out.println("Wrote " + RECORD);
        return results.failed == 0 && results.missingClasses.isEmpty();
    }

    private static void printChanges() throws Exception {
        if (!Files.exists(RECORD)) {
            System.out.println("The GPU tests have no record yet. Run tools/gpu-tests on a GPU.");
            return;
        }
        List<String> lines = Files.readAllLines(RECORD);
        System.out.println("The last run of the GPU tests, from " + RECORD + ":");
        lines.stream()
                .takeWhile(line -> !line.isEmpty())
                .forEach(line -> System.out.println("  " + line));

        Map<String, String> tested = new TreeMap<>();
        lines.stream()
                .map(FILE_LINE::matcher)
                .filter(Matcher::matches)
                .forEach(line -> tested.put(line.group(2), line.group(1)));
        List<String> changes = new ArrayList<>();
        cudfSources()
                .forEach(
                        (file, id) -> {
                            String testedId = tested.remove(file);
                            if (!id.equals(testedId)) {
                                changes.add((testedId == null ? "added " : "changed ") + file);
                            }
                        });
        tested.keySet().forEach(file -> changes.add("removed " + file));
        System.out.println(
                changes.isEmpty()
                        ? "No cuDF source file has changed since."
                        : "These cuDF source files have changed since. Run tools/gpu-tests on a GPU.");
        changes.forEach(change -> System.out.println("  " + change));
    }

    /** The main sources in packages named cudf, with the ids that git gives their contents. */
    private static Map<String, String> cudfSources() throws Exception {
        Map<String, String> ids = new TreeMap<>();
        for (Path file : sources("main", ".*/cudf/.*\\.java")) {
            byte[] content = Files.readAllBytes(file);
            MessageDigest blob = MessageDigest.getInstance("SHA-1");
            blob.update(("blob " + content.length + "\0").getBytes(UTF_8));
            ids.put(
                    file.toString(),
                    HexFormat.of().formatHex(blob.digest(content)).substring(0, 12));
        }
        return ids;
    }

    /** The matching files under src/main or src/test of every module. */
    private static List<Path> sources(String kind, String pattern) throws IOException {
        List<Path> found = new ArrayList<>();
        try (Stream<Path> modules = Files.list(Path.of(""))) {
            for (Path folder :
                    modules.map(module -> module.resolve("src/" + kind))
                            .filter(Files::isDirectory)
                            .toList()) {
                found.addAll(files(folder, pattern));
            }
        }
        return found;
    }

    private static List<Path> files(Path folder, String pattern) throws IOException {
        try (Stream<Path> files = Files.walk(folder)) {
            return files.filter(file -> file.toString().matches(pattern)).toList();
        }
    }

    /** The option's value or, if it was not given, the first line that the command prints. */
    private static String optionOrOutput(Map<String, String> options, String name, String command)
            throws InterruptedException {
        if (options.containsKey(name)) {
            return options.get(name);
        }
        String mistake = "'%s' failed: give --%s instead.".formatted(command, name);
        try {
            Process process = new ProcessBuilder(command.split(" ")).start();
            List<String> output = process.inputReader().lines().toList();
            require(process.waitFor() == 0 && !output.isEmpty(), mistake);
            return output.get(0);
        } catch (IOException e) {
            throw new IllegalArgumentException(mistake, e);
        }
    }

    private static void require(boolean condition, String mistake) {
        if (!condition) {
            throw new IllegalArgumentException(mistake);
        }
    }

    /** The sum of some JUnit reports. */
    private static final class Results {
        final Set<String> failures = new TreeSet<>();

        /** GPU test classes that no report names. A JVM that crashes may write no report. */
        final Set<String> missingClasses = new TreeSet<>();

        int passed;
        int failed;
        int skipped;

        Results() throws IOException {
            for (Path file : sources("test", ".*(Test|ITCase)\\.java")) {
                if (GPU_TAG.matcher(Files.readString(file)).find()) {
                    missingClasses.add(file.getFileName().toString().replace(".java", ""));
                }
            }
        }

        void add(Path report) throws Exception {
            // An inherited nested test has its superclass's name, so the whole text is searched.
            String text = Files.readString(report);
            missingClasses.removeIf(name -> text.contains("." + name));
            NodeList tests =
                    DocumentBuilderFactory.newInstance()
                            .newDocumentBuilder()
                            .parse(report.toFile())
                            .getElementsByTagName("testcase");
            for (int i = 0, count = tests.getLength(); i < count; i++) {
                Element test = (Element) tests.item(i);
                if (has(test, "failure") || has(test, "error")) {
                    failed++;
                    failures.add(plainName(test, "classname") + "#" + plainName(test, "name"));
                } else if (has(test, "skipped")) {
                    skipped++;
                } else {
                    passed++;
                }
            }
        }

        /** Leaves out the parameters and the number of the invocation. */
        private static String plainName(Element test, String attribute) {
            return test.getAttribute(attribute).replaceFirst("(?s)[(\\[].*", "");
        }

        private static boolean has(Element test, String child) {
            return test.getElementsByTagName(child).getLength() > 0;
        }
    }
}
