package io.flinkgpu.formats.text.load;

import io.flinkgpu.formats.files.DataFile;
import java.io.IOException;
import java.io.InputStream;
import org.apache.flink.annotation.Internal;

/** The text of a file as Flink's parser sees it: after any decompression. */
@Internal
public sealed interface TextSource permits PlainFileText, DecompressedText {
    DataFile file();

    /** The position up to which the text can be loaded. */
    long end();

    /** Whether no text follows {@link #end}. */
    boolean isComplete();

    /** Opens the text between two positions. The second may be beyond all of it. */
    InputStream open(long from, long to) throws IOException;
}
