package io.sluice.connectors.format.delimited;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.dataformat.csv.CsvFactory;
import com.fasterxml.jackson.dataformat.csv.CsvParser;
import com.fasterxml.jackson.dataformat.csv.CsvSchema;
import io.sluice.connectors.support.Payloads;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Reads delimited text row by row. */
final class Cells implements AutoCloseable {
  private static final CsvFactory EXACT =
      CsvFactory.builder().enable(CsvParser.Feature.EMPTY_UNQUOTED_STRING_AS_NULL).build();
  private static final CsvFactory TRIMMING =
      CsvFactory.builder()
          .enable(CsvParser.Feature.TRIM_SPACES, CsvParser.Feature.EMPTY_UNQUOTED_STRING_AS_NULL)
          .build();

  /** A cell can take one byte of a message, and far more of memory. */
  private static final int MOST_CELLS = 100_000;

  private final CsvParser parser;

  /** Padded text has spaces around its cells that are not part of them. */
  Cells(String text, char delimiter, boolean padded) throws IOException {
    parser = (padded ? TRIMMING : EXACT).createParser(text);
    parser.setSchema(CsvSchema.emptySchema().withColumnSeparator(delimiter));
  }

  /** Whether the line is written as {@code a, b} and not as {@code a,b}. */
  static boolean isPadded(String line, char delimiter) {
    return delimiter != ' '
        && (line.contains(delimiter + " ") || line.contains(" " + delimiter) || line.endsWith(" "));
  }

  /** The number of cells up to the last one that is not blank. */
  static int width(List<String> row) {
    int width = row.size();
    while (width > 0 && row.get(width - 1).isBlank()) {
      width--;
    }
    return width;
  }

  /** The next row that is not blank; empty at the end. */
  List<String> nextRow() throws IOException {
    return nextRow(0);
  }

  /**
   * As {@link #nextRow()}, but a row of so many empty cells counts if only its first is in quotes.
   * A sink writes a row of NULLs so, and a spreadsheet quotes all cells of a blank row or none.
   */
  List<String> nextRow(int columns) throws IOException {
    try {
      while (parser.nextToken() != null) {
        List<String> row = new ArrayList<>();
        boolean ofNulls = true;
        for (JsonToken cell = parser.nextToken();
            cell != null && cell.isScalarValue();
            cell = parser.nextToken()) {
          if (row.size() == MOST_CELLS) {
            throw Payloads.reject("The row has more than " + MOST_CELLS + " values");
          }
          boolean bare = cell == JsonToken.VALUE_NULL;
          String text = bare ? "" : parser.getText();
          ofNulls &= text.isEmpty() && bare != row.isEmpty();
          row.add(text);
        }
        if (width(row) > 0 || (ofNulls && !row.isEmpty() && row.size() == columns)) {
          return row;
        }
      }
      return List.of();
    } catch (JsonProcessingException e) {
      throw Payloads.reject(
          "The quotes do not pair up; put quotes around the whole value and double those inside"
              + " it. "
              + e.getOriginalMessage());
    }
  }

  @Override
  public void close() throws IOException {
    parser.close();
  }
}
