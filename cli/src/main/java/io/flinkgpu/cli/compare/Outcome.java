package io.flinkgpu.cli.compare;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The result of comparing one query, in the words that are printed.
 *
 * @param finding what follows the verdict on its line
 * @param times nothing unless both runs ended
 * @param notes whole sentences on what was allowed for, or left out
 * @param examples a table of rows that differ, or no text
 */
record Outcome(
        Verdict verdict,
        String finding,
        Optional<Times> times,
        List<String> notes,
        String examples) {
    /** The two runs of the query as it is written. */
    record Times(Run.Finished plugin, Run.Finished stock) {}

    static Outcome of(Verdict verdict, String finding) {
        return new Outcome(verdict, finding, Optional.empty(), List.of(), "");
    }

    Outcome withNotes(List<String> more) {
        return new Outcome(
                verdict,
                finding,
                times,
                Stream.concat(notes.stream(), more.stream()).toList(),
                examples);
    }

    /** The same outcome, but not as a full agreement. */
    Outcome incomplete() {
        return verdict == Verdict.SAME
                ? new Outcome(Verdict.PARTLY_COMPARED, finding, times, notes, examples)
                : this;
    }
}
