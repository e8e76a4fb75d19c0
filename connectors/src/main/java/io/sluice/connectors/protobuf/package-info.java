/** The Protocol Buffers format, with schemas read from .proto text. */
@NullMarked
package io.sluice.connectors.protobuf;

import org.jspecify.annotations.NullMarked;
