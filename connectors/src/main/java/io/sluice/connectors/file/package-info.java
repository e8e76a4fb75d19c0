/** The source that reads files. */
@NullMarked
package io.sluice.connectors.file;

import org.jspecify.annotations.NullMarked;
