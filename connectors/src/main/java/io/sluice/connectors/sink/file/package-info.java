/** The sink that appends to a file. */
@NullMarked
package io.sluice.connectors.sink.file;

import org.jspecify.annotations.NullMarked;
