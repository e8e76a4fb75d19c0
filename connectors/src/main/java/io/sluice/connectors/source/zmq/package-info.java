/** The ZeroMQ source. */
@NullMarked
package io.sluice.connectors.source.zmq;

import org.jspecify.annotations.NullMarked;
