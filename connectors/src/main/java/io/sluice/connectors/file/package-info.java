/** The source that reads files, and the sink that appends to them. */
@NullMarked
package io.sluice.connectors.file;

import org.jspecify.annotations.NullMarked;
