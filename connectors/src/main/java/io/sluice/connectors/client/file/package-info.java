/** The keys and the directory of files, for the source and the sink. */
@NullMarked
package io.sluice.connectors.client.file;

import org.jspecify.annotations.NullMarked;
