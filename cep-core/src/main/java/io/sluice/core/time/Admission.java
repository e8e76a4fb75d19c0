package io.sluice.core.time;

import io.sluice.core.batch.Batch;
import java.util.List;

/**
 * What the gate made of some rows.
 *
 * @param batch all the rows, with their lifetimes and arrival numbers
 * @param rejected the rows that no query may see, in ascending order
 * @param late the late rows, in ascending order. An event whose start was adjusted is not among
 *     them.
 * @param cti the CTI after the last row, or {@link TimeGate#NO_CTI}
 */
public record Admission(Batch batch, List<RowNotice> rejected, List<RowNotice> late, long cti) {}
