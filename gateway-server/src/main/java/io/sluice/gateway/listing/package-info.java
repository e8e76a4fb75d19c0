/** What database metadata lists, for Sluice's driver and stock clients alike. */
@NullMarked
package io.sluice.gateway.listing;

import org.jspecify.annotations.NullMarked;
