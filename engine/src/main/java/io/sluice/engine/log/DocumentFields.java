package io.sluice.engine.log;

import io.sluice.connectors.format.decode.BatchDecoder;
import io.sluice.connectors.format.decode.DecodeRequest;
import io.sluice.connectors.format.decode.DecodedBatch;
import io.sluice.connectors.format.decode.FieldFault;
import io.sluice.connectors.format.decode.Rejection;
import io.sluice.connectors.intake.TimeField;
import io.sluice.connectors.spi.Message;
import io.sluice.core.batch.Batch;
import io.sluice.core.batch.Rows;
import io.sluice.core.spi.DataType;
import io.sluice.core.time.LatePolicy;
import io.sluice.engine.catalog.BaseStream;
import io.sluice.planner.plan.PlanNode;
import io.sluice.planner.plan.ScanColumn;
import io.sluice.planner.plan.ScanLayout;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Reads the fields that a scan of a schemaless stream wants from its events' kept documents. */
final class DocumentFields {

  private final ScanLayout layout;
  private final BatchDecoder decoder;

  /** The time field, if a late event is to have its adjusted time there. */
  private final @Nullable TimeField adjusted;

  DocumentFields(BaseStream stream, PlanNode.Scan scan) {

    this.layout = ScanLayout.of(stream.schema(), List.of(scan), false);
    this.decoder = stream.binding().newDocumentDecoder(layout.names());
    String timeField = stream.schema().timeField();
    this.adjusted =
        timeField != null
                && stream.time().latePolicy() == LatePolicy.ADJUST
                && stream.schema().computedColumn(timeField).isEmpty()
            ? new TimeField(
                stream.timed(),
                DecodeRequest.schemaless(layout.names(), false, List.of()),
                timeField)
            : null;
  }

  /** Where a field is in the decoded rows. */
  int column(ScanColumn field) {
    return layout.column(field);
  }

  /** The documents are the batch's first column. Bad values are added to {@code faults}. */
  Rows decode(Batch all, UnseenFields unseen, List<FieldFault> faults) {
    List<Message> messages = new ArrayList<>();
    for (int row = 0; row < all.size(); row++) {
      messages.add(message(all.column(0).box(row, DataType.STRING)));
    }
    DecodedBatch decoded = decoder.decode(messages);
    if (!decoded.rejections().isEmpty()) {
      // An empty document stands in for each, so that the rows stay in their places.
      for (Rejection rejection : decoded.rejections()) {
        int row = messages.indexOf(rejection.message());
        faults.add(new FieldFault(row, List.of(), rejection.reason()));
        messages.set(row, message(null));
      }
      decoded = decoder.decode(messages);
    }
    unseen.saw(messages.size(), decoder);
    faults.addAll(decoded.faults());
    return adjusted == null ? decoded.rows() : adjusted.moveTo(decoded.rows(), all.starts());
  }

  private static Message message(@Nullable Object document) {
    return new Message(
        Objects.toString(document, "{}").getBytes(StandardCharsets.UTF_8), List.of());
  }
}
