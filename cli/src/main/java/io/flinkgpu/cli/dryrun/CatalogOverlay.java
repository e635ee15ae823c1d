package io.flinkgpu.cli.dryrun;

import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogDatabase;
import org.apache.flink.table.catalog.CatalogDatabaseImpl;
import org.apache.flink.table.catalog.CatalogFunction;
import org.apache.flink.table.catalog.CatalogModel;
import org.apache.flink.table.catalog.CatalogPartition;
import org.apache.flink.table.catalog.CatalogPartitionSpec;
import org.apache.flink.table.catalog.GenericInMemoryCatalog;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.DatabaseAlreadyExistException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotEmptyException;
import org.apache.flink.table.catalog.exceptions.DatabaseNotExistException;
import org.apache.flink.table.catalog.exceptions.FunctionNotExistException;
import org.apache.flink.table.catalog.exceptions.ModelNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionNotExistException;
import org.apache.flink.table.catalog.exceptions.PartitionSpecInvalidException;
import org.apache.flink.table.catalog.exceptions.ProcedureNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.table.catalog.exceptions.TableNotPartitionedException;
import org.apache.flink.table.catalog.stats.CatalogColumnStatistics;
import org.apache.flink.table.catalog.stats.CatalogTableStatistics;
import org.apache.flink.table.expressions.Expression;
import org.apache.flink.table.factories.Factory;
import org.apache.flink.table.factories.FunctionDefinitionFactory;
import org.apache.flink.table.procedures.Procedure;

/**
 * A catalog in memory that lies over one of the user's. It shows what the user's catalog has, and
 * keeps what is created or dropped to itself. It calls no method of that catalog that changes it.
 */
final class CatalogOverlay extends GenericInMemoryCatalog {
    private final Catalog real;
    private final Set<String> droppedDatabases = new HashSet<>();
    private final Set<ObjectPath> droppedTables = new HashSet<>();
    private final Set<ObjectPath> droppedFunctions = new HashSet<>();

    /**
     * @param real an open catalog, which closes with this one
     */
    CatalogOverlay(String name, Catalog real) {
        super(name, Optional.ofNullable(real.getDefaultDatabase()).orElse(DEFAULT_DB));
        this.real = real;
    }

    @Override
    public void close() {
        real.close();
    }

    @Override
    public Optional<Factory> getFactory() {
        return real.getFactory().map(factory -> new OverlayFactory(factory, this::isRealTable));
    }

    @Override
    public Optional<FunctionDefinitionFactory> getFunctionDefinitionFactory() {
        return real.getFunctionDefinitionFactory();
    }

    @Override
    public boolean databaseExists(String database) {
        return super.databaseExists(database) || isRealDatabase(database);
    }

    @Override
    public List<String> listDatabases() {
        return Stream.concat(
                        real.listDatabases().stream().filter(this::isRealDatabase),
                        super.listDatabases().stream())
                .distinct()
                .toList();
    }

    @Override
    public CatalogDatabase getDatabase(String database) throws DatabaseNotExistException {
        return isRealDatabase(database) ? real.getDatabase(database) : super.getDatabase(database);
    }

    @Override
    public void dropDatabase(String database, boolean ifExists, boolean cascade)
            throws DatabaseNotExistException, DatabaseNotEmptyException {
        if (isRealDatabase(database)) {
            if (!cascade && !listTables(database).isEmpty()) {
                throw new DatabaseNotEmptyException(getName(), database);
            }
            droppedDatabases.add(database);
            try {
                // Flink drops the tables in memory only with a database that is in memory too.
                createDatabase(database, new CatalogDatabaseImpl(Map.of(), null), true);
            } catch (DatabaseAlreadyExistException e) {
                throw new IllegalStateException(e);
            }
        }
        super.dropDatabase(database, ifExists, cascade);
    }

    @Override
    public boolean tableExists(ObjectPath table) {
        return super.tableExists(table) || isRealTable(table) && real.tableExists(table);
    }

    @Override
    public List<String> listTables(String database) throws DatabaseNotExistException {
        List<String> theirs = isRealDatabase(database) ? real.listTables(database) : List.of();
        return Stream.concat(
                        theirs.stream().filter(name -> isRealTable(new ObjectPath(database, name))),
                        super.listTables(database).stream())
                .toList();
    }

    @Override
    public CatalogBaseTable getTable(ObjectPath table) throws TableNotExistException {
        return isRealTable(table) ? real.getTable(table) : super.getTable(table);
    }

    @Override
    public CatalogBaseTable getTable(ObjectPath table, long time) throws TableNotExistException {
        return isRealTable(table) ? real.getTable(table, time) : super.getTable(table, time);
    }

    @Override
    public void dropTable(ObjectPath table, boolean ifExists) throws TableNotExistException {
        super.dropTable(table, ifExists);
        droppedTables.add(table);
    }

    @Override
    public List<CatalogPartitionSpec> listPartitions(ObjectPath table)
            throws TableNotExistException, TableNotPartitionedException {
        return isRealTable(table) ? real.listPartitions(table) : super.listPartitions(table);
    }

    @Override
    public List<CatalogPartitionSpec> listPartitions(ObjectPath table, CatalogPartitionSpec prefix)
            throws TableNotExistException,
                    TableNotPartitionedException,
                    PartitionSpecInvalidException {
        return isRealTable(table)
                ? real.listPartitions(table, prefix)
                : super.listPartitions(table, prefix);
    }

    @Override
    public List<CatalogPartitionSpec> listPartitionsByFilter(
            ObjectPath table, List<Expression> filters)
            throws TableNotExistException, TableNotPartitionedException {
        return isRealTable(table)
                ? real.listPartitionsByFilter(table, filters)
                : super.listPartitionsByFilter(table, filters);
    }

    @Override
    public CatalogPartition getPartition(ObjectPath table, CatalogPartitionSpec partition)
            throws PartitionNotExistException {
        return isRealTable(table)
                ? real.getPartition(table, partition)
                : super.getPartition(table, partition);
    }

    @Override
    public CatalogTableStatistics getTableStatistics(ObjectPath table)
            throws TableNotExistException {
        return isRealTable(table)
                ? real.getTableStatistics(table)
                : super.getTableStatistics(table);
    }

    @Override
    public CatalogColumnStatistics getTableColumnStatistics(ObjectPath table)
            throws TableNotExistException {
        return isRealTable(table)
                ? real.getTableColumnStatistics(table)
                : super.getTableColumnStatistics(table);
    }

    @Override
    public CatalogTableStatistics getPartitionStatistics(
            ObjectPath table, CatalogPartitionSpec partition) throws PartitionNotExistException {
        return isRealTable(table)
                ? real.getPartitionStatistics(table, partition)
                : super.getPartitionStatistics(table, partition);
    }

    @Override
    public CatalogColumnStatistics getPartitionColumnStatistics(
            ObjectPath table, CatalogPartitionSpec partition) throws PartitionNotExistException {
        return isRealTable(table)
                ? real.getPartitionColumnStatistics(table, partition)
                : super.getPartitionColumnStatistics(table, partition);
    }

    @Override
    public CatalogFunction getFunction(ObjectPath function) throws FunctionNotExistException {
        try {
            return super.getFunction(function);
        } catch (FunctionNotExistException e) {
            if (droppedFunctions.contains(function)
                    || !isRealDatabase(function.getDatabaseName())) {
                throw e;
            }
            return real.getFunction(function);
        }
    }

    @Override
    public void dropFunction(ObjectPath function, boolean ifExists)
            throws FunctionNotExistException {
        super.dropFunction(function, ifExists);
        droppedFunctions.add(function);
    }

    @Override
    public Procedure getProcedure(ObjectPath procedure) throws ProcedureNotExistException {
        return real.getProcedure(procedure);
    }

    @Override
    public CatalogModel getModel(ObjectPath model) throws ModelNotExistException {
        return modelExists(model) ? super.getModel(model) : real.getModel(model);
    }

    private boolean isRealDatabase(String database) {
        return !droppedDatabases.contains(database) && real.databaseExists(database);
    }

    /** Whether the user's catalog answers for this name. */
    private boolean isRealTable(ObjectPath table) {
        return !super.tableExists(table)
                && !droppedTables.contains(table)
                && !droppedDatabases.contains(table.getDatabaseName());
    }
}
