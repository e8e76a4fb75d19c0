/** The ordering of events by time, and the base of the operators that follow the CTI. */
@NullMarked
package io.sluice.core.order;

import org.jspecify.annotations.NullMarked;
