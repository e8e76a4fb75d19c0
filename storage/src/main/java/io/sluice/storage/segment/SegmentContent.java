package io.sluice.storage.segment;

import io.sluice.core.batch.Rows;
import io.sluice.core.spi.Bytes;
import io.sluice.core.spi.Field;
import java.util.List;

/**
 * What a segment is made of.
 *
 * @param fields at least one
 * @param pageRows how many rows are read at the least: few for lookups, many for scans
 * @param label a few bytes of its owner's, which are at hand without reading the file
 * @param attachments more of them, which are in the file
 */
public record SegmentContent(
    List<Field> fields, Rows rows, int pageRows, Bytes label, List<Bytes> attachments) {}
