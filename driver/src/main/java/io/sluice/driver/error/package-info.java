/** SQLStates, and the exception class that goes with each. */
@NullMarked
package io.sluice.driver.error;

import org.jspecify.annotations.NullMarked;
