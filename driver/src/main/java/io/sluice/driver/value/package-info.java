/** Conversions between the Java objects that programs use and the values in frames. */
@NullMarked
package io.sluice.driver.value;

import org.jspecify.annotations.NullMarked;
