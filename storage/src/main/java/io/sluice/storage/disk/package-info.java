/** Named files, in a directory or in the heap. */
@NullMarked
package io.sluice.storage.disk;

import org.jspecify.annotations.NullMarked;
