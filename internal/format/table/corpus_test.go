package table

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/hinge-relu/hinge/internal/testfiles"
)

func readCorpus(t *testing.T, name, options string) (*Table, error) {
	t.Helper()
	text, err := unicode.UTF8BOM.NewDecoder().Bytes(testfiles.Read(t, "corpus/"+name))
	if err != nil {
		t.Fatal(err)
	}
	return Read(string(text), flags(options))
}

func TestCorpus(t *testing.T) {
	for _, c := range []struct{ file, flags, want string }{
		{"tables/thermistor_murata_ncp18.csv", "x=Resistance|y=Temperature", "Resistance>Temperature 34 32"},
		{"tables/thermistor_adc_lut.csv", "x=3|y=2|duplicates=first", "ADC Value>Table Temp (°C) 255 211"},
		{"tables/battery_graphite_ocp.csv", "", "sto>ocp [V] 125 123"},
		{"tables/battery_ecm_ocv.csv", "", "SoC>OCV [V] 110 108"},
		{"tables/battery_lfp_ocv.csv", "", "SOC>OCV 201 191"},
		{"tables/turbine_iea_15mw.csv", "y=Power [kW]", "Wind Speed [m/s]>Power [kW] 59 57"},
		{"tables/pump_p2.csv", "x=1|y=2", "Vdot_m3ph>p_bar 5 3"},
		{"tables/solar_astm_g173.csv", "y=global", "wavelength>global 2002 1996"},
		{"tables/rocket_drag_descending.csv", "duplicates=first", "x>y 605 283"},
		{"tables/rocket_thrust_bom.eng", "", "x>y 12 10"},
		{"grids/autoware_accel_map.csv", "grid", "x1|x2>y 66 6 11"},
		{"grids/modelica_semicolon_2d.csv", "grid", "x1|x2>y 99 11 9"},
		{"grids/motor_efficiency_map.csv", "x=1|x=2|y=3",
			"rotations_per_minute (rpm, input)|torque_unscaled (N*m, input)>efficiency (unitless, output) 221 13 17"},
		{"grids/battery_r0_3d_long.csv", "x=1|x=2|x=3|y=4", "Temperature [degC]|Current [A]|SoC>R0 [Ohm] 3864 8 23 21"},
	} {
		table, err := readCorpus(t, c.file, c.flags)
		if err != nil {
			t.Errorf("%s: %v", c.file, err)
			continue
		}
		got := fmt.Sprintf("%s>%s %d", strings.Join(table.Inputs, "|"), table.Outputs[0], table.Points)
		if table.Grid == nil {
			got += fmt.Sprint(" ", len(table.Splines[0].Knots))
		} else {
			for _, axis := range table.Grid.Axes {
				got += fmt.Sprint(" ", len(axis))
			}
		}
		if got != c.want {
			t.Errorf("%s: got %s, want %s", c.file, got, c.want)
		}
	}
}

func TestCorpusRefused(t *testing.T) {
	for _, c := range []struct{ file, flags, want string }{
		{"tables/thermistor_adc_lut.csv", "x=3|y=2", "line 2|line 257|--duplicates"},
		{"tables/rocket_drag_descending.csv", "", "first of 3|--duplicates"},
		{"tables/turbine_iea_15mw.csv", "", "5 columns|Power [kW]|--y"},
		{"tables/thermocouple_nist_type_k.tab", "", "unfold"},
		{"tables/thermocouple_nist_type_k.tab", "x=1|y=2", "unfold"},
		{"tables/thermocouple_nist_type_k.tab", "x=1|y=2|header-row=2", "unfold"},
		{"tables/thermocouple_nist_type_k.tab", "grid", "line"},
		{"grids/airbrake_cd_incomplete.csv", "x=1|x=2|y=3", "11 of its 144|(deployment_level, mach) = ("},
	} {
		_, err := readCorpus(t, c.file, c.flags)
		checkRefusal(t, c.file, err, c.want)
		t.Log(err)
	}
}
