/** Decodes batches of messages into columns, in any format. */
@NullMarked
package io.sluice.connectors.decode;

import org.jspecify.annotations.NullMarked;
