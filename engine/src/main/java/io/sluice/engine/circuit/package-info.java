/** The operators of one query, with the result that a view keeps, as state that can be saved. */
@NullMarked
package io.sluice.engine.circuit;

import org.jspecify.annotations.NullMarked;
