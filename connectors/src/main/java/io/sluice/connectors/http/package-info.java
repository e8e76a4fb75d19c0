/** The sink that sends POST requests. */
@NullMarked
package io.sluice.connectors.http;

import org.jspecify.annotations.NullMarked;
