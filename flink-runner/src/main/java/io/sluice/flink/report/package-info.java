/** How tasks tell the gateway what they do, and why they fail. */
@NullMarked
package io.sluice.flink.report;

import org.jspecify.annotations.NullMarked;
