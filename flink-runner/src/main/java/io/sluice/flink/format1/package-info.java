/** Lets a job go on from a savepoint or checkpoint of format 1. Only {@code Topology} uses it. */
@NullMarked
package io.sluice.flink.format1;

import org.jspecify.annotations.NullMarked;
