/**
 * Converts values between types, for decoders and casts alike.
 *
 * <p>The two differ on purpose. {@link Converter} takes data from outside: it knows many spellings,
 * and refuses to lose a fraction, a digit or a time of day. {@link Casts} does what a query asks
 * for: it knows only SQL's spellings, and rounds or cuts off.
 */
@NullMarked
package io.sluice.core.convert;

import org.jspecify.annotations.NullMarked;
