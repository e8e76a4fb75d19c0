/**
 * What a plain SELECT asks of stored rows: their parts, their statistics, and tests that skip some.
 */
@NullMarked
package io.sluice.core.scan;

import org.jspecify.annotations.NullMarked;
