/** The gate at a stream's entrance, which gives events their lifetimes and makes CTIs. */
@NullMarked
package io.sluice.core.time;

import org.jspecify.annotations.NullMarked;
