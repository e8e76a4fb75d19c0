/** UNNEST, which gives a row for each element of an array. */
@NullMarked
package io.sluice.core.unnest;

import org.jspecify.annotations.NullMarked;
