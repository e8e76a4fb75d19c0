/** The sink that sends POST requests. */
@NullMarked
package io.sluice.connectors.sink.http;

import org.jspecify.annotations.NullMarked;
