package io.sluice.connectors.table.lookup;

import io.sluice.connectors.spi.TableReader;
import io.sluice.core.convert.Converter;
import io.sluice.core.convert.Mismatch;
import io.sluice.core.spi.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of an outside store, converted to the declared types. */
public record ConvertedRows(TableReader reader, List<Field> columns, Converter converter)
    implements RowOrigin {
  @Override
  public void read(List<List<Object>> keys, RowIndex index) throws InterruptedException {
    reader.read(
        keys,
        new TableReader.Receiver() {
          @Override
          public void begin(List<List<Object>> part) {
            index.restrictTo(part);
          }

          @Override
          public void row(List<@Nullable Object> values) {
            convert(values, index);
          }

          @Override
          public void refused(List<Object> key, String reason) {
            index.fail(key, reason);
          }
        });
  }

  private void convert(List<@Nullable Object> values, RowIndex index) {
    List<@Nullable Object> row = new ArrayList<>(columns.size());
    List<RowIndex.Fault> faults = new ArrayList<>();
    for (Field column : columns) {
      try {
        row.add(converter.convert(values.get(row.size()), column.type()));
      } catch (Mismatch mismatch) {
        faults.add(new RowIndex.Fault(row.size(), mismatch.describe(column.name())));
        row.add(null);
      }
    }
    index.add(row, faults);
  }

  @Override
  public void close() {
    reader.close();
  }
}
