/** The format {@code avro}: records in Apache Avro's binary encoding. */
@NullMarked
package io.sluice.connectors.format.avro;

import org.jspecify.annotations.NullMarked;
