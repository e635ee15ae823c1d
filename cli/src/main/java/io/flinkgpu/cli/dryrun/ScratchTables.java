package io.flinkgpu.cli.dryrun;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.apache.flink.configuration.ReadableConfig;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.TableAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * Creates empty tables of Paimon and Iceberg, each in a scratch warehouse of its own. The connector
 * then checks the definition, maps the types and plans statements as it would for the real table.
 */
final class ScratchTables {
    /** The options of a catalog in a plain folder, by the name of its connector. */
    private static final Map<String, Map<String, String>> CATALOGS =
            Map.of(
                    "paimon",
                    Map.of("type", "paimon"),
                    "iceberg",
                    Map.of("type", "iceberg", "catalog-type", "hadoop"));

    /** These options would lead out of the scratch warehouse. */
    private static final Set<String> PLACES =
            Set.of(
                    "connector",
                    "path",
                    "auto-create",
                    "location",
                    "src-catalog",
                    "write.metadata.path",
                    "write.data.path",
                    "catalog-name",
                    "catalog-type",
                    "catalog-impl",
                    "catalog-database",
                    "catalog-table",
                    "warehouse",
                    "uri",
                    "io-impl");

    /** The user's names might hold a slash. */
    private static final ObjectPath NAME = new ObjectPath("scratch", "placeholder");

    private final ReadableConfig config;

    ScratchTables(ReadableConfig config) {
        this.config = config;
    }

    static boolean knows(String connector) {
        return CATALOGS.containsKey(connector);
    }

    /**
     * Gives the new table with options by which its connector finds it from any catalog.
     *
     * @param catalogOptions those of the user's catalog, which may have defaults for its tables
     */
    CatalogTable create(
            String connector,
            Map<String, String> catalogOptions,
            ResolvedCatalogTable table,
            String warehouse) {
        Map<String, String> settings = new HashMap<>(catalogOptions);
        settings.keySet()
                .removeIf(
                        key ->
                                !key.matches("table-(default|override)\\..*")
                                        || PLACES.contains(key.substring(key.indexOf('.') + 1)));
        settings.putAll(CATALOGS.get(connector));
        settings.put("warehouse", warehouse);
        Map<String, String> options = new HashMap<>(table.getOptions());
        options.keySet().removeAll(PLACES);
        Catalog catalog = open(settings);
        try {
            catalog.createDatabase(
                    NAME.getDatabaseName(), new CatalogDatabaseImpl(Map.of(), null), false);
            catalog.createTable(NAME, table.copy(options), false);
            CatalogTable stored = (CatalogTable) catalog.getTable(NAME);
            Map<String, String> standalone = new HashMap<>(stored.getOptions());
            standalone.put(FactoryUtil.CONNECTOR.key(), connector);
            standalone.putIfAbsent("path", warehouse);
            return CatalogTable.newBuilder()
                    .schema(stored.getUnresolvedSchema())
                    .partitionKeys(stored.getPartitionKeys())
                    .options(standalone)
                    .build();
        } catch (DatabaseAlreadyExistException
                | DatabaseNotExistException
                | TableAlreadyExistException
                | TableNotExistException e) {
            throw new IllegalStateException("The folder " + warehouse + " was not empty", e);
        } finally {
            catalog.close();
        }
    }

    /** Whether the table exists that the options of Iceberg's connector name. */
    boolean icebergHas(ObjectPath declared, Map<String, String> options) {
        if (options.containsKey("src-catalog")) {
            // CREATE TABLE LIKE has copied the options of a table that a catalog has given.
            return true;
        }
        Map<String, String> settings = new HashMap<>(options);
        settings.put("type", "iceberg");
        Catalog catalog = open(settings);
        try {
            return catalog.tableExists(
                    new ObjectPath(
                            options.getOrDefault("catalog-database", declared.getDatabaseName()),
                            options.getOrDefault("catalog-table", declared.getObjectName())));
        } finally {
            catalog.close();
        }
    }

    private Catalog open(Map<String, String> settings) {
        Catalog catalog =
                FactoryUtil.createCatalog(
                        "scratch",
                        settings,
                        config,
                        Thread.currentThread().getContextClassLoader());
        catalog.open();
        return catalog;
    }
}
