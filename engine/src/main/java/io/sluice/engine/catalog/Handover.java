package io.sluice.engine.catalog;

import java.util.Optional;

/**
 * A standing query that is to go on from where it stands, under a new definition.
 *
 * @param misfit why the new one cannot take over the state of the old
 * @param outdatesTable whether rows that a sink with a key has, or lacks, may now be wrong for good
 */
public record Handover(
    CatalogEntry before, CatalogEntry after, Optional<String> misfit, boolean outdatesTable) {}
