/** A Confluent-compatible schema registry, and the header by which a payload names its schema. */
@NullMarked
package io.sluice.connectors.registry;

import org.jspecify.annotations.NullMarked;
