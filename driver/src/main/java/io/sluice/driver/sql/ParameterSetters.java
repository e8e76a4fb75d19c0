package io.sluice.driver.sql;

import io.sluice.driver.error.Arguments;
import io.sluice.driver.error.SqlState;
import io.sluice.driver.session.Session;
import io.sluice.driver.value.Temporals;
import java.io.InputStream;
import java.io.Reader;
import java.math.BigDecimal;
import java.net.URL;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.Date;
import java.sql.JDBCType;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.RowId;
import java.sql.SQLException;
import java.sql.SQLType;
import java.sql.SQLXML;
import java.sql.Time;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.Calendar;
import org.jspecify.annotations.Nullable;

/** Every setter in terms of {@code setObject}. */
abstract class ParameterSetters extends JdbcStatement implements PreparedStatement {
  ParameterSetters(Connection connection, Session session, int fetchSize) {
    super(connection, session, fetchSize);
  }

  @Override
  public void setNull(int position, int sqlType) throws SQLException {
    setObject(position, null);
  }

  @Override
  public void setBoolean(int position, boolean value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setByte(int position, byte value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setShort(int position, short value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setInt(int position, int value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setLong(int position, long value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setFloat(int position, float value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setDouble(int position, double value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setBigDecimal(int position, @Nullable BigDecimal value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setString(int position, @Nullable String value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setBytes(int position, byte @Nullable [] value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setDate(int position, @Nullable Date value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setTime(int position, @Nullable Time value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setTimestamp(int position, @Nullable Timestamp value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setAsciiStream(int position, @Nullable InputStream value, int length)
      throws SQLException {
    setObject(position, StreamContents.ascii(value, length));
  }

  @SuppressWarnings("deprecation")
  @Override
  public void setUnicodeStream(int position, InputStream value, int length) throws SQLException {
    throw SqlState.unsupported("setUnicodeStream");
  }

  @Override
  public void setBinaryStream(int position, @Nullable InputStream value, int length)
      throws SQLException {
    setObject(position, StreamContents.bytes(value, length));
  }

  @Override
  public void setObject(int position, @Nullable Object value, int sqlType) throws SQLException {
    setObject(position, TargetTypes.convert(value, sqlType));
  }

  @Override
  public void setCharacterStream(int position, @Nullable Reader value, int length)
      throws SQLException {
    setObject(position, StreamContents.text(value, length));
  }

  @Override
  public void setRef(int position, Ref value) throws SQLException {
    throw SqlState.unsupported("setRef");
  }

  @Override
  public void setBlob(int position, @Nullable Blob value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setClob(int position, @Nullable Clob value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setArray(int position, @Nullable Array value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setDate(int position, @Nullable Date value, @Nullable Calendar calendar)
      throws SQLException {
    setObject(position, value == null ? null : Temporals.localDate(value, calendar));
  }

  @Override
  public void setTime(int position, @Nullable Time value, @Nullable Calendar calendar)
      throws SQLException {
    setObject(position, value == null ? null : Temporals.localTime(value, calendar));
  }

  /** Ignores the calendar, since a DATETIME is an instant. */
  @Override
  public void setTimestamp(int position, @Nullable Timestamp value, @Nullable Calendar calendar)
      throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setNull(int position, int sqlType, String typeName) throws SQLException {
    setObject(position, null);
  }

  @Override
  public void setURL(int position, @Nullable URL value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setRowId(int position, RowId value) throws SQLException {
    throw SqlState.unsupported("setRowId");
  }

  @Override
  public void setNString(int position, @Nullable String value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setNCharacterStream(int position, @Nullable Reader value, long length)
      throws SQLException {
    setObject(position, StreamContents.text(value, length));
  }

  @Override
  public void setNClob(int position, @Nullable NClob value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setClob(int position, @Nullable Reader value, long length) throws SQLException {
    setObject(position, StreamContents.text(value, length));
  }

  @Override
  public void setBlob(int position, @Nullable InputStream value, long length) throws SQLException {
    setObject(position, StreamContents.bytes(value, length));
  }

  @Override
  public void setNClob(int position, @Nullable Reader value, long length) throws SQLException {
    setObject(position, StreamContents.text(value, length));
  }

  @Override
  public void setSQLXML(int position, @Nullable SQLXML value) throws SQLException {
    setObject(position, value);
  }

  @Override
  public void setObject(int position, @Nullable Object value, int sqlType, int scaleOrLength)
      throws SQLException {
    if (value instanceof InputStream stream) {
      setBinaryStream(position, stream, scaleOrLength);
    } else if (value instanceof Reader reader) {
      setCharacterStream(position, reader, scaleOrLength);
    } else {
      setObject(position, TargetTypes.convert(value, sqlType, scaleOrLength));
    }
  }

  @Override
  public void setAsciiStream(int position, @Nullable InputStream value, long length)
      throws SQLException {
    setObject(position, StreamContents.ascii(value, length));
  }

  @Override
  public void setBinaryStream(int position, @Nullable InputStream value, long length)
      throws SQLException {
    setObject(position, StreamContents.bytes(value, length));
  }

  @Override
  public void setCharacterStream(int position, @Nullable Reader value, long length)
      throws SQLException {
    setObject(position, StreamContents.text(value, length));
  }

  @Override
  public void setAsciiStream(int position, @Nullable InputStream value) throws SQLException {
    setObject(position, StreamContents.ascii(value, StreamContents.TO_THE_END));
  }

  @Override
  public void setBinaryStream(int position, @Nullable InputStream value) throws SQLException {
    setObject(position, StreamContents.bytes(value, StreamContents.TO_THE_END));
  }

  @Override
  public void setCharacterStream(int position, @Nullable Reader value) throws SQLException {
    setObject(position, StreamContents.text(value, StreamContents.TO_THE_END));
  }

  @Override
  public void setNCharacterStream(int position, @Nullable Reader value) throws SQLException {
    setObject(position, StreamContents.text(value, StreamContents.TO_THE_END));
  }

  @Override
  public void setClob(int position, @Nullable Reader value) throws SQLException {
    setObject(position, StreamContents.text(value, StreamContents.TO_THE_END));
  }

  @Override
  public void setBlob(int position, @Nullable InputStream value) throws SQLException {
    setObject(position, StreamContents.bytes(value, StreamContents.TO_THE_END));
  }

  @Override
  public void setNClob(int position, @Nullable Reader value) throws SQLException {
    setObject(position, StreamContents.text(value, StreamContents.TO_THE_END));
  }

  @Override
  public void setObject(int position, @Nullable Object value, SQLType sqlType, int scaleOrLength)
      throws SQLException {
    setObject(position, value, number(sqlType), scaleOrLength);
  }

  @Override
  public void setObject(int position, @Nullable Object value, SQLType sqlType) throws SQLException {
    setObject(position, value, number(sqlType));
  }

  private static int number(SQLType sqlType) throws SQLException {
    return Arguments.present(sqlType, "The target type") instanceof JDBCType standard
        ? standard.getVendorTypeNumber()
        : Types.OTHER;
  }
}
