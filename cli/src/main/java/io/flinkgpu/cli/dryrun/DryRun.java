package io.flinkgpu.cli.dryrun;

import io.flinkgpu.compat.Reflection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.internal.TableEnvironmentInternal;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogManager;
import org.apache.flink.table.catalog.ContextResolvedTable;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectIdentifier;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.factories.FactoryUtil;
import org.apache.flink.table.operations.LoadModuleOperation;
import org.apache.flink.table.operations.Operation;
import org.apache.flink.table.operations.UnloadModuleOperation;
import org.apache.flink.table.operations.UseOperation;
import org.apache.flink.table.operations.command.AddJarOperation;
import org.apache.flink.table.operations.ddl.AlterTableOperation;
import org.apache.flink.table.operations.ddl.AlterViewOperation;
import org.apache.flink.table.operations.ddl.CreateCatalogOperation;
import org.apache.flink.table.operations.ddl.CreateOperation;
import org.apache.flink.table.operations.ddl.CreateTableOperation;
import org.apache.flink.table.operations.ddl.DropCatalogOperation;
import org.apache.flink.table.operations.ddl.DropOperation;
import org.apache.flink.table.operations.materializedtable.MaterializedTableOperation;

/**
 * Applies the definitions of a script to a session, so that later statements can be parsed, and
 * changes nothing that outlives the session. Every catalog that is not in memory gets a {@link
 * CatalogOverlay}. A table that its catalog would create and store becomes a <i>placeholder</i>,
 * which is an empty Parquet table with the same columns and keys.
 */
@Internal
public final class DryRun {
    private static final String PAIMON = "paimon";
    private static final String AUTO_CREATE = "auto-create";
    private static final String PATH = "path";

    private final TableEnvironmentInternal session;
    private final CatalogManager catalogs;
    private final Path scratch;
    private final Map<String, Map<String, String>> catalogOptions = new HashMap<>();

    /** Present if the placeholders of Paimon's and Iceberg's tables are such tables too. */
    private final Optional<ScratchTables> lakehouse;

    /** For the path of each placeholder, why it may hide rows that exist, if it may. */
    private final Map<String, Optional<String>> placeholders = new HashMap<>();

    /**
     * @param scratch a folder for the placeholders, which the caller deletes
     */
    public DryRun(TableEnvironment session, Path scratch) throws IOException {
        this(session, scratch, Optional.empty());
    }

    /** A dry run in which a placeholder is planned as the table would be, by its own connector. */
    public static DryRun withConnectors(TableEnvironment session, Path scratch) throws IOException {
        return new DryRun(session, scratch, Optional.of(new ScratchTables(session.getConfig())));
    }

    private DryRun(TableEnvironment session, Path scratch, Optional<ScratchTables> lakehouse)
            throws IOException {
        this.lakehouse = lakehouse;
        this.session = (TableEnvironmentInternal) session;
        this.catalogs = this.session.getCatalogManager();
        this.scratch = scratch;
        for (String name : catalogs.listCatalogs()) {
            Catalog open = openCatalogs().get(name);
            if (open == null) {
                connect(
                        name,
                        catalogs.getCatalogDescriptor(name)
                                .orElseThrow()
                                .getConfiguration()
                                .toMap());
            } else if (!isInMemory(name)) {
                openCatalogs().put(name, new CatalogOverlay(name, open));
            }
        }
    }

    /**
     * Applies a statement that defines something, if that can be done in memory.
     *
     * @return false if it was left out
     */
    public boolean apply(Operation operation) throws IOException {
        if (operation instanceof CreateCatalogOperation create
                && !catalogs.listCatalogs().contains(create.getCatalogName())) {
            connect(create.getCatalogName(), create.getProperties());
        } else if (operation instanceof CreateTableOperation create) {
            session.executeInternal(
                    new CreateTableOperation(
                            create.getTableIdentifier(),
                            harmless(create),
                            create.isIgnoreIfExists(),
                            create.isTemporary()));
        } else if (staysInMemory(operation)) {
            session.executeInternal(operation);
        } else {
            return false;
        }
        return true;
    }

    public boolean isPlaceholder(ContextResolvedTable table) {
        return placeholders.containsKey(table.getResolvedTable().getOptions().get(PATH));
    }

    /** Why a table cannot be read, if it is a placeholder for one that may have rows. */
    public Optional<String> unreadableReason(ContextResolvedTable table) {
        return placeholders.getOrDefault(
                table.getResolvedTable().getOptions().get(PATH), Optional.empty());
    }

    private boolean staysInMemory(Operation operation) {
        if (operation instanceof AlterTableOperation alter) {
            return isInMemory(alter.getTableIdentifier().getCatalogName());
        } else if (operation instanceof AlterViewOperation alter) {
            return isInMemory(alter.getViewIdentifier().getCatalogName());
        } else if (operation instanceof DropCatalogOperation drop) {
            // Flink would also remove it from the catalog store.
            return catalogs.getCatalogDescriptor(drop.getCatalogName()).isEmpty();
        }
        return !(operation instanceof MaterializedTableOperation)
                && Stream.of(
                                CreateOperation.class,
                                DropOperation.class,
                                UseOperation.class,
                                LoadModuleOperation.class,
                                UnloadModuleOperation.class,
                                AddJarOperation.class)
                        .anyMatch(kind -> kind.isInstance(operation));
    }

    public boolean isInMemory(String catalog) {
        return catalogs.getCatalogOrThrowException(catalog).getClass()
                == GenericInMemoryCatalog.class;
    }

    private void connect(String name, Map<String, String> options) throws IOException {
        Map<String, String> readOnly = new HashMap<>(options);
        String type = options.getOrDefault("type", "");
        catalogOptions.put(name, options);
        if (type.equals(PAIMON)) {
            // Paimon creates its default database and its warehouse as soon as it is opened.
            readOnly.put("disable-create-table-in-default-db", "true");
            String warehouse = options.get("warehouse");
            if (warehouse != null
                    && !options.getOrDefault("metastore", "").equals("rest")
                    && Locations.isMissing(warehouse)) {
                readOnly.put("warehouse", emptyFolder());
            }
        }
        Catalog real =
                FactoryUtil.createCatalog(
                        name,
                        readOnly,
                        session.getConfig(),
                        Thread.currentThread().getContextClassLoader());
        real.open();
        openCatalogs()
                .put(
                        name,
                        real.getClass() == GenericInMemoryCatalog.class
                                ? real
                                : new CatalogOverlay(name, real));
    }

    /** Flink's own ways to add or replace a catalog also write to the catalog store. */
    @SuppressWarnings("unchecked")
    private Map<String, Catalog> openCatalogs() {
        return (Map<String, Catalog>) Reflection.field(catalogs, "catalogs");
    }

    /** Some connectors create a missing table as soon as a query that names it is parsed. */
    private ResolvedCatalogTable harmless(CreateTableOperation create) throws IOException {
        ResolvedCatalogTable declared = create.getCatalogTable();
        Map<String, String> options = new HashMap<>(declared.getOptions());
        ObjectIdentifier table = create.getTableIdentifier();
        String connector = options.getOrDefault(FactoryUtil.CONNECTOR.key(), "");
        Map<String, String> catalog = catalogOptions.getOrDefault(table.getCatalogName(), Map.of());
        String type = catalog.getOrDefault("type", "");
        if (!create.isTemporary()
                && !isInMemory(table.getCatalogName())
                && (connector.isEmpty() || connector.equals(type))) {
            return placeholder(declared, type, catalog, Optional.empty());
        } else if (connector.equals("iceberg")
                && lakehouse
                        .filter(tables -> tables.icebergHas(table.toObjectPath(), options))
                        .isEmpty()) {
            return placeholder(
                    declared,
                    connector,
                    options,
                    Optional.of(
                            "Iceberg's connector would create %s if it were missing; reach the table through CREATE CATALOG instead"
                                    .formatted(table.asSummaryString())));
        } else if (connector.equals(PAIMON)
                && Boolean.parseBoolean(options.remove(AUTO_CREATE))
                && options.containsKey(PATH)
                && Locations.isMissing(options.get(PATH) + "/schema")) {
            return placeholder(declared, connector, Map.of(), Optional.empty());
        }
        return declared.copy(options);
    }

    private ResolvedCatalogTable placeholder(
            ResolvedCatalogTable declared,
            String connector,
            Map<String, String> catalog,
            Optional<String> unreadableReason)
            throws IOException {
        String folder = emptyFolder();
        ResolvedCatalogTable placeholder =
                lakehouse
                        .filter(unused -> ScratchTables.knows(connector))
                        .map(
                                tables ->
                                        catalogs.resolveCatalogTable(
                                                tables.create(
                                                        connector, catalog, declared, folder)))
                        .orElseGet(
                                () ->
                                        declared.copy(
                                                Map.of(
                                                        FactoryUtil.CONNECTOR.key(),
                                                        "filesystem",
                                                        "format",
                                                        "parquet",
                                                        PATH,
                                                        folder)));
        placeholders.put(placeholder.getOptions().get(PATH), unreadableReason);
        return placeholder;
    }

    private String emptyFolder() throws IOException {
        return "file://" + Files.createTempDirectory(scratch, "empty").toAbsolutePath();
    }
}
