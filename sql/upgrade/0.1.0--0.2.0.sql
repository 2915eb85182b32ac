-- What replaying the install script cannot do.

-- ALTER FUNCTION cannot remove a support function, so these borrow another until the replay does.
ALTER FUNCTION geoprof_hit_score(raster, geometry) SUPPORT geoprof_reader_rows;
ALTER FUNCTION geoprof_evaluate(raster, geometry) SUPPORT geoprof_reader_rows;
DROP FUNCTION geoprof_fixed_surface(internal);
