/** Finds the rows of lookup tables by key, and keeps them for a while. */
@NullMarked
package io.sluice.connectors.table.lookup;

import org.jspecify.annotations.NullMarked;
