package io.sluice.gateway.ingest;

import io.sluice.connectors.decode.DecodedBatch;
import io.sluice.connectors.decode.FieldFault;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.spi.Field;
import io.sluice.gateway.problem.Problem;
import io.sluice.planner.runtime.JsonText;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.function.IntFunction;

/**
 * Decoded events on their way to the time gate.
 *
 * @param payloads for each row, the text to show in an error
 */
record Events(Rows rows, List<FieldFault> faults, IntFunction<String> payloads) {
  static Events of(DecodedBatch decoded) {
    return new Events(
        decoded.rows(),
        decoded.faults(),
        row -> Problem.show(decoded.rowMessages().get(row).payload()));
  }

  static Events of(Rows rows, List<Field> fields) {
    return new Events(
        rows,
        List.of(),
        row ->
            Problem.show(
                JsonText.of(rows.box(row, fields), DataType.struct(fields))
                    .getBytes(StandardCharsets.UTF_8)));
  }
}
