/** The Flink operators that host a plan's time gates, its stages and its sink. */
@NullMarked
package io.sluice.flink.task;

import org.jspecify.annotations.NullMarked;
