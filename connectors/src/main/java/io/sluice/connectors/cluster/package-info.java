/** What the gateway and the module that runs its queries on a cluster say to each other. */
@NullMarked
package io.sluice.connectors.cluster;

import org.jspecify.annotations.NullMarked;
