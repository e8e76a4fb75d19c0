/** The threads that all queries and sources share. */
@NullMarked
package io.sluice.gateway.work;

import org.jspecify.annotations.NullMarked;
