/** The share of the heap that all queries may hold together. */
@NullMarked
package io.sluice.engine.memory;

import org.jspecify.annotations.NullMarked;
