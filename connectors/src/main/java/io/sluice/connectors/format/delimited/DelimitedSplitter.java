package io.sluice.connectors.format.delimited;

import io.sluice.connectors.format.delimited.Records.RowText;
import io.sluice.connectors.spi.Splitter;
import io.sluice.connectors.support.Characters;
import io.sluice.connectors.support.Payloads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * Cuts a file into one message for each row. Each repeats the header, and the delimiter if it is
 * not the default, so that it can be decoded alone.
 */
final class DelimitedSplitter {
  /** How far into a file its delimiter and header are looked for, without and with its comments. */
  private static final int SAMPLE_ROWS = 200;

  private static final int SAMPLE_LINES = 10_000;

  private final Dialect dialect;
  private final Splitter.Input input;
  private final int maxMessageSize;
  private final Records records;
  private final List<RowText> sample = new ArrayList<>();
  private long sampleSize;
  private int unmarkedRows;
  private String delimiters;

  /** Whether only runs of spaces divide the values, since some have a space in them. */
  private boolean hasPhrases;

  DelimitedSplitter(Dialect dialect, Splitter.Input input, int maxMessageSize) throws IOException {
    this.dialect = dialect;
    this.input = input;
    this.maxMessageSize = maxMessageSize;
    this.records = new Records(new Characters(input.text()), maxMessageSize);
    this.delimiters = dialect.delimiters();
  }

  void split() throws IOException, InterruptedException {
    Optional<FileLayout> layout = findLayout();
    if (layout.isEmpty()) {
      return;
    }
    layout.get().rival().ifPresent(rival -> refuseUnclearHeader(layout.get().firstRow(), rival));
    sample.replaceAll(this::prepared);
    List<RowText> table = sample.subList(layout.get().firstRow(), sample.size());
    FileRows rows = new FileRows(dialect, layout.get().delimiter(), hasPhrases, table, input);
    for (RowText row : table.subList(dialect.hasHeader() ? 1 : 0, table.size())) {
      rows.take(row);
    }
    sample.clear();
    String found = String.valueOf(layout.get().delimiter());
    for (RowText row = records.next(found); row != null; row = records.next(found)) {
      rows.take(prepared(row));
    }
    rows.end();
  }

  /** Empty if the file is. */
  private Optional<FileLayout> findLayout() throws IOException {
    boolean byNames = dialect.hasHeader() && !dialect.columns().isEmpty();
    while (true) {
      boolean more = sampleRow();
      while (more && (!input.isFollowed() || records.isReady())) {
        more = sampleRow();
      }
      List<String> rows = sample.stream().map(RowText::text).toList();
      // In a file that is still being written, the header may be yet to come.
      if (more && rows.stream().allMatch(Comments::isPlainlyMarked)) {
        continue;
      }
      if (rows.isEmpty()) {
        return Optional.empty();
      }
      Optional<FileLayout> found =
          (byNames ? FileLayout.byNames(rows, delimiters, dialect) : Optional.<FileLayout>empty())
              .or(
                  () ->
                      delimiters.length() > 1 && dialect.hasHeader()
                          ? bySpaces(rows)
                          : Optional.empty());
      if (found.isPresent() || !more || !byNames) {
        return found.or(
            () -> Optional.of(FileLayout.byShape(sample, delimiters, dialect.hasHeader())));
      }
    }
  }

  private void refuseUnclearHeader(int first, int rival) {
    if (dialect.columns().isEmpty() && !dialect.headerIsGiven()) {
      throw Payloads.reject(
          "line %d: This line or line %d may be the header; declare the columns, set HEADER=true if it is this line, or else leave the header as the first line with no #"
              .formatted(sample.get(first).line(), sample.get(rival).line()));
    }
  }

  private Optional<FileLayout> bySpaces(List<String> rows) {
    List<String> quoted = rows.stream().map(AlignedRows::withPhrasesQuoted).toList();
    Optional<FileLayout> ofWords = FileLayout.bySpaces(rows);
    Optional<FileLayout> ofPhrases =
        FileLayout.bySpaces(quoted)
            .or(() -> ofWords.isEmpty() ? FileLayout.byPlaces(rows) : Optional.empty());
    hasPhrases =
        ofPhrases.isPresent()
            && (ofWords.isEmpty()
                || ofPhrases.get().fullRows(quoted) > ofWords.get().fullRows(rows)
                || AlignedRows.hasTimeUnderOneName(
                    rows.get(ofWords.get().firstRow()), rows.get(rows.size() - 1)));
    return hasPhrases ? ofPhrases : ofWords;
  }

  private RowText prepared(RowText row) {
    return hasPhrases ? new RowText(AlignedRows.withPhrasesQuoted(row.text()), row.line()) : row;
  }

  /** Reads one row into the sample, and tells whether another may follow it there. */
  private boolean sampleRow() throws IOException {
    RowText row = records.next(delimiters);
    if (row == null) {
      return false;
    }
    String text = row.text();
    int named = Dialect.DELIMITER_LINE.length();
    if (dialect.readsFiles()
        && sample.isEmpty()
        && text.startsWith(Dialect.DELIMITER_LINE)
        && text.length() == named + 1) {
      delimiters = text.substring(named);
    } else if (!text.isBlank()) {
      sample.add(row);
      sampleSize += text.length();
      unmarkedRows += Comments.isMarked(text) ? 0 : 1;
    }
    return unmarkedRows < SAMPLE_ROWS
        && sample.size() < SAMPLE_LINES
        && sampleSize <= maxMessageSize;
  }
}
