/** Tables of rows that change and may be larger than the heap, as log-structured merge trees. */
@NullMarked
package io.sluice.storage.table;

import org.jspecify.annotations.NullMarked;
