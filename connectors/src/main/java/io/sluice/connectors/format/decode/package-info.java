/** Decodes batches of messages into columns, in any format. */
@NullMarked
package io.sluice.connectors.format.decode;

import org.jspecify.annotations.NullMarked;
