/** Esper's data windows, which turn events into insertions and removals. */
@NullMarked
package io.sluice.core.datawindow;

import org.jspecify.annotations.NullMarked;
