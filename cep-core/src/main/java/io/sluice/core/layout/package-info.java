/** Structural descriptions of saved state, which tell whether another plan can take it over. */
@NullMarked
package io.sluice.core.layout;

import org.jspecify.annotations.NullMarked;
