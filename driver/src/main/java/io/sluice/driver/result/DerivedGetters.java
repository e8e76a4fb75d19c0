package io.sluice.driver.result;

import io.sluice.driver.error.SqlState;
import io.sluice.driver.value.GetterValues;
import io.sluice.driver.value.Temporals;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.math.BigDecimal;
import java.net.MalformedURLException;
import java.net.URI;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Date;
import java.sql.NClob;
import java.sql.Ref;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Calendar;
import java.util.Map;
import javax.sql.rowset.serial.SerialBlob;
import javax.sql.rowset.serial.SerialClob;
import org.jspecify.annotations.Nullable;

/** The getters that follow from those which read a frame. */
abstract class DerivedGetters extends LabelledGetters {
  @Override
  public byte getByte(int column) throws SQLException {
    return (byte) GetterValues.narrow(getLong(column), Byte.SIZE);
  }

  @Override
  public short getShort(int column) throws SQLException {
    return (short) GetterValues.narrow(getLong(column), Short.SIZE);
  }

  @Override
  public int getInt(int column) throws SQLException {
    return (int) GetterValues.narrow(getLong(column), Integer.SIZE);
  }

  @Override
  public float getFloat(int column) throws SQLException {
    return (float) getDouble(column);
  }

  @Override
  public byte @Nullable [] getBytes(int column) throws SQLException {
    return getObject(column, byte[].class);
  }

  @Override
  public @Nullable BigDecimal getBigDecimal(int column) throws SQLException {
    return getObject(column, BigDecimal.class);
  }

  @Override
  public @Nullable Date getDate(int column) throws SQLException {
    return getObject(column, Date.class);
  }

  @Override
  public @Nullable Time getTime(int column) throws SQLException {
    return getObject(column, Time.class);
  }

  @Override
  public @Nullable Array getArray(int column) throws SQLException {
    return getObject(column, Array.class);
  }

  @SuppressWarnings("deprecation")
  @Override
  public @Nullable BigDecimal getBigDecimal(int column, int scale) throws SQLException {
    BigDecimal value = getBigDecimal(column);
    return value == null ? null : GetterValues.rounded(value, scale);
  }

  /** Ignores the calendar, since a DATETIME is an instant. */
  @Override
  public @Nullable Timestamp getTimestamp(int column, @Nullable Calendar calendar)
      throws SQLException {
    return getTimestamp(column);
  }

  @Override
  public @Nullable Date getDate(int column, @Nullable Calendar calendar) throws SQLException {
    LocalDate value = getObject(column, LocalDate.class);
    return value == null ? null : Temporals.sqlDate(value, calendar);
  }

  @Override
  public @Nullable Time getTime(int column, @Nullable Calendar calendar) throws SQLException {
    LocalTime value = getObject(column, LocalTime.class);
    return value == null ? null : Temporals.sqlTime(value, calendar);
  }

  @Override
  public @Nullable Object getObject(int column, Map<String, Class<?>> typeMap) throws SQLException {
    return getObject(column);
  }

  @Override
  public @Nullable String getNString(int column) throws SQLException {
    return getString(column);
  }

  @Override
  public @Nullable Reader getCharacterStream(int column) throws SQLException {
    String text = getString(column);
    return text == null ? null : new StringReader(text);
  }

  @Override
  public @Nullable Reader getNCharacterStream(int column) throws SQLException {
    return getCharacterStream(column);
  }

  @Override
  public @Nullable InputStream getBinaryStream(int column) throws SQLException {
    byte[] bytes = getBytes(column);
    return bytes == null ? null : new ByteArrayInputStream(bytes);
  }

  @Override
  public @Nullable InputStream getAsciiStream(int column) throws SQLException {
    String text = getString(column);
    return text == null ? null : new ByteArrayInputStream(text.getBytes(StandardCharsets.US_ASCII));
  }

  @Override
  public @Nullable Blob getBlob(int column) throws SQLException {
    byte[] bytes = getBytes(column);
    return bytes == null ? null : new SerialBlob(bytes);
  }

  @Override
  public @Nullable Clob getClob(int column) throws SQLException {
    String text = getString(column);
    return text == null ? null : new SerialClob(text.toCharArray());
  }

  @SuppressWarnings("deprecation")
  @Override
  public InputStream getUnicodeStream(int column) throws SQLException {
    throw SqlState.unsupported("getUnicodeStream");
  }

  @Override
  public Ref getRef(int column) throws SQLException {
    throw SqlState.unsupported("getRef");
  }

  @Override
  public @Nullable URL getURL(int column) throws SQLException {
    String text = getString(column);
    try {
      return text == null ? null : URI.create(text).toURL();
    } catch (MalformedURLException | IllegalArgumentException e) {
      throw SqlState.CANNOT_CONVERT.exception("The value '" + text + "' is not a URL", e);
    }
  }

  @Override
  public RowId getRowId(int column) throws SQLException {
    throw SqlState.unsupported("getRowId");
  }

  @Override
  public NClob getNClob(int column) throws SQLException {
    throw SqlState.unsupported("getNClob");
  }

  @Override
  public SQLXML getSQLXML(int column) throws SQLException {
    throw SqlState.unsupported("getSQLXML");
  }
}
