package io.sluice.connectors.spi;

import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.DataType;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Takes a decoder's rows. It matches names to columns, exactly first and then ignoring case,
 * converts values to the columns' types, and reports those that do not fit.
 *
 * <p>A value is a {@link Boolean}, {@link Number}, {@link String}, {@link Bytes} or {@code byte[]},
 * {@link Instant}, {@link LocalDateTime}, {@link LocalDate} or {@link LocalTime}, a {@link List} of
 * values, or a {@link Map} from names to them.
 *
 * <p>{@link #addRow} is all that most formats need. The other methods write a row field by field,
 * without boxing and without building what no query reads.
 */
public interface RowWriter {
  /** What {@link #field} gives for a name that no query reads. */
  int UNREAD = -1;

  /** Writes one whole row. */
  void addRow(Map<String, ? extends @Nullable Object> values);

  /** The number by which to set the named field, valid as long as this writer is. */
  int field(String name);

  /** The field's type, without the STRUCT fields that no query reads. */
  DataType type(int field);

  /** Starts a row in which every field is missing. */
  void beginRow();

  void set(int field, @Nullable Object value);

  void setLong(int field, long value);

  void setDouble(int field, double value);

  /** Sets a value from a format that has only text, so that even a strict stream converts it. */
  void setUntyped(int field, String text);

  /** Makes the field a row error, for the queries that read it. */
  void setFault(int field, String reason);

  /** Whether a query reads whole rows of a schemaless stream. */
  boolean wantsDocument();

  /** Sets the whole row as JSON text, when {@link #wantsDocument} asks for it. */
  void setDocument(String json);

  void endRow();

  /**
   * Reports a line or the like that cannot be read, between rows. The message's other rows stay.
   */
  void rejectPart(String reason);
}
