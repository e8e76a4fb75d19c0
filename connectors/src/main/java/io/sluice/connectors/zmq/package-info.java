/** The ZeroMQ source. */
@NullMarked
package io.sluice.connectors.zmq;

import org.jspecify.annotations.NullMarked;
