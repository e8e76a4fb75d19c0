/** The source that reads files. */
@NullMarked
package io.sluice.connectors.source.file;

import org.jspecify.annotations.NullMarked;
