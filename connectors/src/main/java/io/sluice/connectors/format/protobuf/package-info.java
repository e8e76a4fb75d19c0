/** The Protocol Buffers format, with schemas read from .proto text. */
@NullMarked
package io.sluice.connectors.format.protobuf;

import org.jspecify.annotations.NullMarked;
