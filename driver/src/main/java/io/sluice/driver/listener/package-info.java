/** Turns a query's rows into updates, and gives them to a listener. */
@NullMarked
package io.sluice.driver.listener;

import org.jspecify.annotations.NullMarked;
