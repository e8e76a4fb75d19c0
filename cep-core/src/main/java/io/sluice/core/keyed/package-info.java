/** The base of the operators that keep state by key with no window, and its expiry. */
@NullMarked
package io.sluice.core.keyed;

import org.jspecify.annotations.NullMarked;
