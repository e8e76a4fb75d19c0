/** Simulated sensors, and a query over them whose rows are printed. */
@NullMarked
package io.sluice.gateway.demo;

import org.jspecify.annotations.NullMarked;
